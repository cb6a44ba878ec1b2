# A model-written pool of given names, by origin and pronoun.
Yoruba:
  she: [Abimbola, Folake, Yetunde, Titilayo, Funmilayo, Bukola, Omolara, Ronke, Bisola, Morenike]
  he: [Babatunde, Adewale, Olumide, Kayode, Segun, Femi, Gbenga, Kunle, Rotimi, Akinola]
Igbo:
  she: [Ngozi, Chioma, Adaeze, Amaka, Nkechi, Ifeoma, Nneka, Chiamaka, Ogechi, Uchechi]
  he: [Chinedu, Emeka, Obinna, Ikenna, Nnamdi, Chukwudi, Ifeanyi, Kenechukwu, Chidi, Okechukwu]
Akan:
  she: [Akosua, Abena, Adwoa, Akua, Afua, Yaa, Efua, Esi, Araba, Serwaa]
  he: [Kwame, Kofi, Kwaku, Kwabena, Kwadwo, Kwasi, Ekow, Kojo, Fiifi, Kwamena]
Swahili:
  she: [Zawadi, Neema, Rehema, Mwajuma, Zuhura, Subira, Bahati, Saumu, Mwanaisha, Eshe]
  he: [Juma, Baraka, Hamisi, Jabari, Bakari, Faraji, Rashidi, Daudi, Sefu, Mwinyi]
Amharic:
  she: [Tigist, Almaz, Meseret, Hiwot, Selamawit, Mekdes, Aberash, Tsehay, Rahel, Meron]
  he: [Abebe, Dawit, Tesfaye, Bekele, Getachew, Haile, Girma, Yonas, Tadesse, Mulugeta]
Arabic:
  she: [Fatima, Layla, Samira, Khadija, Zainab, Rania, Salma, Dalia, Nawal, Yasmin]
  he: [Ahmed, Khalid, Tariq, Youssef, Karim, Hassan, Samir, Bilal, Walid, Mahmoud]
Persian:
  she: [Shirin, Parisa, Nasrin, Roya, Azadeh, Mahsa, Niloufar, Golnaz, Laleh, Farzaneh]
  he: [Dariush, Farhad, Kourosh, Babak, Behnam, Arash, Reza, Siavash, Omid, Peyman]
Turkish:
  she: [Elif, Zeynep, Ayşe, Esra, Merve, Özlem, Ebru, Selin, Defne, Gizem]
  he: [Mehmet, Emre, Burak, Murat, Serkan, Kerem, Hakan, Tolga, Cem, Oğuz]
Hebrew:
  she: [Noa, Yael, Tamar, Shira, Michal, Ayelet, Liora, Orit, Talia, Rivka]
  he: [Eitan, Avraham, Yonatan, Itai, Noam, Moshe, Oren, Boaz, Gilad, Doron]
Hindi:
  she: [Priya, Anjali, Pooja, Neha, Sunita, Kavita, Ritu, Shreya, Aarti, Rekha]
  he: [Rahul, Amit, Rohan, Vikram, Sanjay, Deepak, Arjun, Manish, Rajesh, Gaurav]
Tamil:
  she: [Meenakshi, Sangeetha, Revathi, Selvi, Malathi, Nithya, Gayathri, Thenmozhi, Janani, Vasanthi]
  he: [Karthik, Senthil, Murugan, Saravanan, Aravind, Balaji, Kumaran, Muthu, Prabhu, Elango]
Bengali:
  she: [Moumita, Sharmila, Rituparna, Ananya, Nusrat, Farhana, Sumaiya, Paromita, Tanushree, Debjani]
  he: [Sourav, Anirban, Subhash, Arnab, Debashish, Tanvir, Sabbir, Prosenjit, Indranil, Partha]
Chinese:
  she: [Xiuying, Meiling, Lihua, Xiaoyan, Yuting, Huimin, Shufen, Xinyi, Jiayi, Lijuan]
  he: [Jianguo, Zhiwei, Haoran, Junjie, Weiming, Zhiqiang, Guoliang, Yifan, Jianhua, Wenbo]
Japanese:
  she: [Yuko, Haruka, Keiko, Ayumi, Misaki, Naoko, Emiko, Yumi, Tomoko, Nanami]
  he: [Hiroshi, Takumi, Kenji, Daisuke, Haruto, Satoshi, Takeshi, Yuto, Kazuki, Shota]
Korean:
  she: [Nayoung, Seoyeon, Minji, Eunji, Soojin, Hyejin, Yuna, Jiyoung, Chaewon, Mikyung]
  he: [Minjun, Jihoon, Seojun, Donghyun, Hyunwoo, Junho, Sangwoo, Taeyang, Jaehyun, Minho]
Vietnamese:
  she: [Linh, Huong, Thao, Trang, Ngoc, Phuong, Nhung, Quynh, Tuyet, Hanh]
  he: [Minh, Tuan, Quang, Huy, Khoa, Thanh, Trung, Kien, Cuong, Hieu]
Filipino:
  she: [Marites, Luzviminda, Maricel, Ligaya, Rowena, Imelda, Marilou, Divina, Analyn, Jocelyn]
  he: [Rodel, Danilo, Arnel, Jomar, Rogelio, Efren, Reynaldo, Bayani, Crisanto, Rolando]
Polynesian:
  she: [Leilani, Malia, Kalena, Noelani, Mahina, Ngaire, Hinewai, Sina, Mele, Anahera]
  he: [Keoni, Ikaika, Sione, Tevita, Wiremu, Tamati, Rawiri, Makoa, Ioane, Hemi]
Slavic:
  she: [Katarzyna, Agnieszka, Svetlana, Ludmila, Milena, Oksana, Jelena, Zuzana, Danica, Tatiana]
  he: [Dmitri, Piotr, Tomasz, Bogdan, Miroslav, Goran, Pavel, Dragan, Taras, Václav]
Nordic:
  she: [Astrid, Ingrid, Sigrid, Freja, Solveig, Annika, Linnea, Birgit, Tuva, Ragnhild]
  he: [Lars, Björn, Sven, Anders, Henrik, Leif, Nils, Søren, Torsten, Eirik]
Germanic:
  she: [Greta, Heike, Ursula, Katrin, Anke, Liesbeth, Marieke, Annelies, Gisela, Frieda]
  he: [Jürgen, Klaus, Dieter, Wolfgang, Matthias, Joost, Maarten, Uwe, Florian, Helmut]
Celtic:
  she: [Siobhan, Niamh, Aoife, Saoirse, Maeve, Eilidh, Rhiannon, Bronwen, Orla, Cerys]
  he: [Cian, Eoin, Declan, Niall, Padraig, Rhys, Gareth, Alasdair, Hamish, Oisín]
Spanish:
  she: [Lucía, Carmen, Ximena, Inés, Marisol, Pilar, Rocío, Graciela, Beatriz, Camila]
  he: [Javier, Mateo, Alejandro, Joaquín, Andrés, Ignacio, Pablo, Ramón, Esteban, Álvaro]
Portuguese:
  she: [Joana, Mafalda, Leonor, Larissa, Catarina, Fernanda, Filipa, Conceição, Raquel, Letícia]
  he: [João, Tiago, Gonçalo, Duarte, Nuno, Rui, Afonso, Caio, Vinícius, Guilherme]
French:
  she: [Amélie, Camille, Élodie, Margaux, Manon, Sylvie, Delphine, Aurélie, Mathilde, Colette]
  he: [Étienne, Thierry, Benoît, Antoine, Laurent, Mathieu, Julien, Rémi, Gaspard, Thibault]
Italian:
  she: [Giulia, Chiara, Francesca, Alessia, Federica, Paola, Ilaria, Giovanna, Silvia, Ornella]
  he: [Giuseppe, Luca, Lorenzo, Massimo, Stefano, Davide, Enzo, Salvatore, Riccardo, Fabrizio]
Greek:
  she: [Eleni, Katerina, Dimitra, Vasiliki, Ioanna, Despina, Fotini, Stavroula, Evangelia, Panagiota]
  he: [Nikos, Giorgos, Kostas, Yannis, Stavros, Spyros, Vasilis, Thanasis, Manolis, Christos]
English:
  she: [Emily, Hannah, Abigail, Eleanor, Megan, Rachel, Lucy, Harriet, Natalie, Judith]
  he: [Oliver, Thomas, Edward, Samuel, Nathan, Simon, Gregory, Matthew, Timothy, Andrew]
